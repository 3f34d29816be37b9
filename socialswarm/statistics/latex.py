"""Text and tables as LaTeX. Users' text stays text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυχψωΓΔΘΛΞΠΣΦΨΩ"
}
_ESCAPES = str.maketrans(
    {c: "\\" + c for c in "&%$#_{}"}
    | {
        letter: f"$\\{name.title() if letter.isupper() else name}$"
        for letter, name in _GREEK.items()
    }
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "*": "{*}",
        '"': r"\texttt{\char34}",
        "∞": r"$\infty$",
        "×": r"$\times$",
        "±": r"$\pm$",
        "−": "$-$",
        "φ": r"$\varphi$",
        "\n": " ",
    }
)


def escape(text: str) -> str:
    """Write text so that LaTeX prints it as typed."""
    return re.sub("-(?=-)", "-{}", text.translate(_ESCAPES))  # or two hyphens become a dash


def tabular(head: Sequence[str], body: Iterable[Iterable[str]]) -> str:
    """Lay out escaped cells as a tabular for the booktabs package."""
    top, *rows = (" & ".join(row) + r" \\" for row in [head, *body])
    lines = [rf"\begin{{tabular}}{{{'l' * len(head)}}}", r"\toprule", top, r"\midrule", *rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])

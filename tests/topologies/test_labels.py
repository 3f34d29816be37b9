import json

import numpy as np
import pytest

from socialswarm.topologies.labels import decode, encode, ordered


def test_natural_order_of_mixed_labels():
    labels = ["n10", (1, 10), 10, "n2", (1, 2), 2, "n02"]
    assert ordered(labels) == (2, 10, (1, 2), (1, 10), "n02", "n2", "n10")


def test_numbers_and_their_text_sort_alike():
    labels = [10, 9, 100, 0, -3]
    assert [str(label) for label in ordered(labels)] == list(ordered(map(str, labels)))


def test_labels_with_one_text_are_refused():
    with pytest.raises(ValueError, match="same text"):
        ordered([1, "1", 2])


@pytest.mark.parametrize("label", [object(), (1, object()), frozenset("ab")])
def test_labels_whose_text_varies_are_refused(label):
    with pytest.raises(ValueError, match="varies between processes"):
        ordered([label, 1])


@pytest.mark.parametrize("label", [3, "3", "é", 2.5, (1, ("a", 2)), np.int64(4), (np.int64(4), 1)])
def test_labels_survive_json(label):
    assert decode(json.loads(json.dumps(encode(label)))) == label

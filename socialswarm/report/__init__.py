"""Reports: one self-contained HTML page, with its tables and figures as files on request."""

from .claims import Claim
from .page import Report

__all__ = ["Claim", "Report"]

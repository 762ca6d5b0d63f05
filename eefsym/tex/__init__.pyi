from .document import Document as Document, read_document as read_document
from .hints import suggest as suggest
from .parse import parse_latex as parse_latex
from .printer import latex as latex

from .document import Document as Document, read_document as read_document
from .formula import parse_latex as parse_latex

from .hints import suggest as suggest
from .printer import latex as latex

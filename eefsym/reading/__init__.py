"""Reading a LaTeX document as an argument, with no declarations needed.

The stages run one way. `eefsym.tex` gives the source and its layout; `syntax` makes trees of the
formulas; `prose` reads the text around them; `meaning` settles notation and shapes and emits terms;
and `claims` decides what each relation claims. None of them proves anything.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""LaTeX as text: reading its source and its layout, and writing it.

`eefsym.reading` builds on `source` and `layout`. The `printer` modules write. Names load on first
use, so printing needs no parser.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

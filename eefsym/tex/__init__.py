"""Reading and writing LaTeX.

`document` reads a file in four stages, each feeding the next: `source`, `layout`, `formula` and
`reasoning`. The `printer` modules write. Names load on first use, so printing needs no parser.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

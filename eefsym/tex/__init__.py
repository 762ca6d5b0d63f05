"""Reading and writing LaTeX.

A document is read in stages, each feeding the next: `tokens`, `macros`, `displays`, `atomizer` and
`chains` find the equations; `terminals`, `grammar` and `formulas` give each side its meaning;
`steps` and `claims` make the steps; and `document` runs it all. The `printer` modules write.
The names load on first use, so printing needs no parser.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

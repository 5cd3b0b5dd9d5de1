"""Which trade-offs between fairness criteria can be guaranteed in online learning.

The names in `__all__` are the public interface. The subpackages are internal.
"""

from lazy_loader import attach_stub as _attach_stub

# The stub lists the names. Each is imported when it is first used, so that this import is quick.
__getattr__, __dir__, __all__ = _attach_stub(__name__, __file__)

"""A small, deterministic web site to practise on, answered in process.

`respond` fits `httpx.MockTransport`. It keeps no state, and serves the site under any origin. Only the
market stall varies, with the date and two environment variables.
"""

from aro.practice.routes import respond

__all__ = ["respond"]

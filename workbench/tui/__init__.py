"""The terminal app. Nothing outside this package imports Textual."""

import os

# Textual reads this on import. At its own 60, a result that just misses a frame waits 17 ms.
os.environ.setdefault("TEXTUAL_FPS", "500")
# A key that follows Escape within this many milliseconds is read as one key with Alt. A quick
# typist beats Textual's own 100.
os.environ.setdefault("ESCDELAY", "25")

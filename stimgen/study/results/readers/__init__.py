"""What each platform returns, as one row a trial.

A reader gives text under the items' own columns, and `session` (one sitting), `participant` and `rating`.
It may add `started`, `rt`, `list_length` and `preview`. A trial with no rating stands for its session only.
"""

"""Which regimens are given, to whom, with what outcome?"""

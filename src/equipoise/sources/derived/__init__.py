"""The P/F ratio, the KDIGO stage and SOFA, computed from one site's canonical tables.

A value rests only on what was known when it became available.
"""

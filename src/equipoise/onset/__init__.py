"""Will an early-warning model work at another hospital?"""

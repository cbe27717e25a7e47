# Labels in lower case. One that could mean either, such as `s` or `d`, is in no list.
"yes": ["1", "true", t, "yes", "y", x, j, ja, si, sí, sì, sim, oui, tak, kyllä, evet]
"no": ["0", "false", f, "no", "n", nee, nein, nej, nei, non, não, nao, nie, ei, hayır]
# Only for the question whether a patient died.
dead: [expired, dead, died, deceased, death]
alive: [alive, survived, survivor, living]
# These say that nobody knows.
unknown:
  ["", "?", "-", ., na, n/a, nan, "null", none, u, unk, unknown, missing, not known, not recorded, no mapping,
   pending, still admitted, in hospital]

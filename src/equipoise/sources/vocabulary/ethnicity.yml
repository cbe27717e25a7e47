# The databases' labels, by their first words in lower case. Any other label is Other.
White: [white, caucasian]
Black: [black, african american]
Hispanic: [hispanic]
Asian: [asian]
# These say nothing, and become missing.
unrecorded: [unknown, unable to obtain, patient declined, other/unknown, no matching concept]

"""Colours that readers with a colour-vision deficiency can tell apart."""

# Okabe and Ito's colours without their yellow, which is faint on white, then some of Paul Tol's.
PALETTE = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#332288",
    "#882255",
    "#999933",
    "#44AA99",
    "#661100",
    "#000000",
)
NEUTRAL = "#8A8F98"
BETTER, WORSE = PALETTE[0], PALETTE[1]
SEQUENTIAL, DIVERGING = "viridis", "RdBu_r"

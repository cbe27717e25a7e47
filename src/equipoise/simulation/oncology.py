"""The regimens, labs and comorbidities of the simulated lymphoma patients."""

from typing import NamedTuple


class Drug(NamedTuple):
    name: str
    mg_per_m2: float
    days: int = 1


class Regimen(NamedTuple):
    share: float
    """Expected share of the admissions."""
    mortality: float
    """Risk of dying in hospital for a patient whose first regimen this is."""
    drugs: tuple[Drug, ...]


class Lab(NamedTuple):
    median: float
    log_spread: float
    recorded: float = 0.97


class Comorbidity(NamedTuple):
    prevalence: float
    icd9: str
    icd10: str


_RITUXIMAB = Drug("rituximab", 375)
_CHOP = (
    Drug("cyclophosphamide", 750),
    Drug("doxorubicin", 50),
    Drug("vincristine", 1.1),
    Drug("prednisone", 55, 5),
)
_EPOCH = (
    Drug("etoposide", 50, 4),
    Drug("prednisone", 60, 5),
    Drug("vincristine", 0.4, 4),
    Drug("cyclophosphamide", 750),
    Drug("doxorubicin", 10, 4),
)
_ICE = (Drug("ifosfamide", 5000), Drug("carboplatin", 350), Drug("etoposide", 100, 3))
_GEMOX = (Drug("gemcitabine", 1000), Drug("oxaliplatin", 100))
_DHAP = (Drug("dexamethasone", 22, 4), Drug("cytarabine", 2000), Drug("cisplatin", 100))
_GDP = (Drug("gemcitabine", 1000), Drug("dexamethasone", 22, 4), Drug("cisplatin", 75))
_BEAM = (
    Drug("carmustine", 300),
    Drug("etoposide", 200, 4),
    Drug("cytarabine", 200, 4),
    Drug("melphalan", 140),
)

# In the order in which one patient would get them.
REGIMENS = {
    "R-CHOP": Regimen(0.34, 0.06, (_RITUXIMAB, *_CHOP)),
    "R-EPOCH": Regimen(0.26, 0.14, (_RITUXIMAB, *_EPOCH)),
    "R-ICE": Regimen(0.15, 0.45, (_RITUXIMAB, *_ICE)),
    "R-DHAP": Regimen(0.07, 0.35, (_RITUXIMAB, *_DHAP)),
    "GDP": Regimen(0.026, 0.35, _GDP),
    "R-GemOx": Regimen(0.10, 0.45, (_RITUXIMAB, *_GEMOX)),
    "BR": Regimen(0.028, 0.35, (_RITUXIMAB, Drug("bendamustine", 90, 2))),
    "BEAM": Regimen(0.026, 0.15, _BEAM),
}
FIRST_LINE = ("R-CHOP", "R-EPOCH")
METHOTREXATE = Drug("methotrexate", 3500)
RARE_DRUGS = (Drug("lenalidomide", 13, 4), Drug("ibrutinib", 300, 4), Drug("venetoclax", 210, 4))
ORAL_DRUGS = ("prednisone", "dexamethasone", *(drug.name for drug in RARE_DRUGS))

LABS = {
    "ldh": Lab(280, 0.35),
    "neutrophils_absolute": Lab(4.4, 0.4, 0.92),
    "lymphocytes_absolute": Lab(1.1, 0.4, 0.92),
    "monocytes_absolute": Lab(0.55, 0.35, 0.92),
    "hemoglobin": Lab(11, 0.14),
    "platelets": Lab(220, 0.35),
    "sodium": Lab(139, 0.02),
    "potassium": Lab(4.1, 0.1),
    "chloride": Lab(102, 0.035),
    "bicarbonate": Lab(25, 0.11),
    "calcium": Lab(9, 0.06),
    "magnesium": Lab(2, 0.11),
    "phosphate": Lab(3.4, 0.18),
    "bun": Lab(16, 0.35),
    "creatinine": Lab(0.9, 0.28),
    "glucose": Lab(112, 0.22),
    "alt": Lab(25, 0.45, 0.9),
    "ast": Lab(27, 0.4, 0.9),
    "bilirubin": Lab(0.5, 0.45, 0.9),
    "albumin": Lab(3.7, 0.12, 0.85),
    "inr": Lab(1.1, 0.1, 0.8),
    "ptt": Lab(31, 0.15, 0.8),
    "uric_acid": Lab(5, 0.3, 0.9),
    "alkaline_phosphatase": Lab(90, 0.35, 0.9),
    "total_protein": Lab(6.3, 0.1, 0.8),
    "mcv": Lab(90, 0.06),
    "mchc": Lab(33, 0.035),
    "rdw": Lab(15.5, 0.12),
    "eosinophils_absolute": Lab(0.12, 0.5, 0.92),
    "basophils_absolute": Lab(0.04, 0.4, 0.92),
    "fibrinogen": Lab(380, 0.3, 0.78),
    "immunoglobulin_g": Lab(800, 0.35, 0.78),
    "ferritin": Lab(350, 0.7, 0.4),
    "beta2_microglobulin": Lab(2.8, 0.4, 0.25),
}

COMORBIDITIES = {
    "heart_failure": Comorbidity(0.16, "4280", "I509"),
    "hypertension": Comorbidity(0.45, "4019", "I10"),
    "arrhythmia": Comorbidity(0.20, "42731", "I4891"),
    "myocardial_infarction": Comorbidity(0.08, "412", "I252"),
    "peripheral_vascular_disease": Comorbidity(0.07, "4439", "I739"),
    "chronic_pulmonary_disease": Comorbidity(0.16, "496", "J449"),
    "diabetes": Comorbidity(0.20, "25000", "E119"),
    "renal_disease": Comorbidity(0.12, "5859", "N189"),
    "liver_disease": Comorbidity(0.07, "5715", "K7460"),
    "hypothyroidism": Comorbidity(0.12, "2449", "E039"),
    "obesity": Comorbidity(0.11, "27800", "E669"),
    "depression": Comorbidity(0.17, "311", "F329"),
}

FACTOR_VARIABLES = ("age", *LABS, *COMORBIDITIES)

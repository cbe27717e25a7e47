import pytest

from equipoise.sources.drugs import dose_unit, drug, drugs


@pytest.mark.parametrize(
    ("text", "route", "name", "group"),
    [
        ("NORepinephrine 8mg/250mL", "IV DRIP", "norepinephrine", "vasopressor"),
        ("EPINEPHrine(Adrenalin)STD 4 mg", None, "epinephrine", "vasopressor"),
        ("Noradrenaline", None, "norepinephrine", "vasopressor"),
        ("Vasopressor", None, "vasopressor", "vasopressor"),
        ("Epinephrine", "IM", "intramuscular epinephrine", None),
        ("Epinephrine 1:1000", "IV", "epinephrine 1:1000", None),
        ("Lidocaine 1%/Epinephrine", None, "lidocaine 1%/epinephrine", None),
        ("Phenylephrine 0.5% Nasal Spray", None, "topical phenylephrine", None),
        ("Desmopressin", None, "desmopressin", None),
        ("angiotensin receptor blocker", None, "angiotensin receptor blocker", None),
        ("Milronone", None, "milrinone", "inotrope"),
        ("DOXOrubicin", "IV", "doxorubicin", "antineoplastic"),
        ("DOXOrubicin Liposomal", "IV", "liposomal doxorubicin", "antineoplastic"),
        ("Doxorubicin (Doxil)", "IV", "liposomal doxorubicin", "antineoplastic"),
        ("DAUNOrubicin", "IV", "daunorubicin", "antineoplastic"),
        ("Lenalidomide (Revlimide)15mg ", "PO", "lenalidomide", "antineoplastic"),
        ("*NF* Rituxan", "IV", "rituximab", "antineoplastic"),
        ("Cytarabine", "IT", "intrathecal cytarabine", "antineoplastic"),
        ("INV-Ibrutinib", "PO", "inv-ibrutinib", None),
        ("MethylPREDNISolone Sodium Succ", "IV", "methylprednisolone", "corticosteroid"),
        ("PrednisoLONE Acetate 1% Ophth. Susp.", None, "topical prednisolone", None),
        ("Dexamethasone", "BOTH EYES", "topical dexamethasone", None),
        ("Piperacillin-Tazobactam Na", "IV", "piperacillin-tazobactam", "antibiotic"),
        ("Vancomycin Oral Liquid", "PO/NG", "oral vancomycin", "antibiotic"),
        ("Levofloxacin", "PO", "levofloxacin", "antibiotic"),
        (
            "Trimethoprim 160 MG / Sulfamethoxazole 800 MG",
            None,
            "sulfamethoxazole-trimethoprim",
            "antibiotic",
        ),
        ("imipenem/cilastatin/relebactam", None, "imipenem-relebactam", "antibiotic"),
        ("Silver Sulfadiazine", None, "silver sulfadiazine", None),
        ("Bacitracin-Polymyxin B", None, "bacitracin-polymyxin b", None),
        (" Glipizide-Metformin ", None, "glipizide-metformin", None),
        ("sepsis_label", None, "sepsis_label", None),
    ],
)
def test_names_formulations_and_false_friends(text, route, name, group):
    found = drug(text, route)
    assert (found.name, found.treatment_class) == (name, group)


def test_every_generic_name_means_itself():
    assert [name for name, entry in drugs().items() if drug(name) != entry] == []


@pytest.mark.parametrize(
    ("text", "unit", "factor"),
    [
        ("gm", "mg", 1000),
        ("mcg", "mg", 0.001),
        ("mg/m²", "mg/m2", 1),
        ("L", "mL", 1000),
        ("mcgkgmin", "mcg/kg/min", 1),
        ("µg/kg/min", "mcg/kg/min", 1),
        ("ng/kg/min", "mcg/kg/min", 0.001),
        ("mg/hr", "mcg/min", 1000 / 60),
        ("Uhr", "units/min", 1 / 60),
        ("mL/min", "mL/h", 60),
        ("TAB", "tab", 1),
        (None, None, 1),
    ],
)
def test_dose_units(text, unit, factor):
    assert dose_unit(text) == (unit, pytest.approx(factor))

"""Charlson and Elixhauser comorbidities from ICD-9 and ICD-10 codes.

The code lists are those of Quan et al., "Coding algorithms for defining comorbidities in ICD-9-CM
and ICD-10 administrative data", as the pycomorb package tabulates them.
"""

import pandas as pd

CHARLSON, ELIXHAUSER = "Charlson index", "Elixhauser index"


def earlier_diagnoses(
    diagnoses: pd.DataFrame, cohort: pd.DataFrame, admissions: pd.DataFrame
) -> pd.DataFrame:
    """For each admission of the cohort, the codes of admissions that had ended when it began.

    Codes are assigned at discharge, so an admission's own codes tell of its later course.
    """
    coded = diagnoses.merge(admissions[["admission", "patient", "admitted", "discharged"]])
    known = coded.sort_values("discharged").drop_duplicates(["patient", "code", "icd_version"])
    pairs = cohort[["admission", "patient", "admitted"]].merge(
        known, on="patient", suffixes=("", "_then")
    )
    earlier = (pairs["discharged"] <= pairs["admitted"]) & (
        pairs["admitted_then"] < pairs["admitted"]
    )
    return pairs.loc[earlier, ["admission", "code", "icd_version"]]


def comorbidities(codes: pd.DataFrame, admissions: pd.Index) -> pd.DataFrame:
    """Per admission: Charlson's index without age, van Walraven's index, and Elixhauser's flags.

    `codes` has `admission, code, icd_version`. An admission without codes has no comorbidity.
    """
    from pycomorb import comorbidity

    # Every admission needs a row, so each gets the code of a check-up, which is in no list.
    blank = pd.DataFrame({"admission": admissions, "code": "Z000", "icd_version": 10})
    rows = pd.concat([codes[list(blank)], blank], ignore_index=True)
    rows = pd.DataFrame(
        {
            "id": rows["admission"].astype("int64"),
            "code": rows["code"].astype(str),
            "version": "ICD-" + rows["icd_version"].astype("int64").astype(str),
            "age": 0,
        }
    )
    charlson, elixhauser = (
        comorbidity(
            score, rows, icd_version="icd9_10", icd_version_col="version", return_categories=True
        )
        .set_index("id")
        .reindex(admissions)
        for score in ("charlson", "elixhauser")
    )
    scores = {
        CHARLSON: charlson["Charlson Comorbidity Index"],
        ELIXHAUSER: elixhauser.pop("Elixhauser Comorbidity Index"),
    }
    return pd.DataFrame(scores).join(elixhauser.astype(bool))

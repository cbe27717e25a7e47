import pandas as pd

from equipoise.sources.ethnicity import with_common_ethnicity


def test_the_databases_spellings_become_one_set_of_groups():
    expected = {
        "Caucasian": "White",
        "WHITE - BRAZILIAN": "White",
        "African American": "Black",
        "BLACK/CAPE VERDEAN": "Black",
        "HISPANIC/LATINO - CUBAN": "Hispanic",
        "ASIAN - CHINESE": "Asian",
        "Native American": "Other",
        "UNKNOWN/NOT SPECIFIED": "missing",
        None: "missing",
    }
    found = with_common_ethnicity(pd.DataFrame({"ethnicity": list(expected)}))
    assert found["ethnicity"].fillna("missing").tolist() == list(expected.values())

"""Parameters under `data_engineering.omop` and `data_engineering.meds_codes`."""

import re
from typing import Self

from pydantic import Field, model_validator

from equipoise.model import Settings


class OmopSettings(Settings):
    """See `conf/base/parameters_data_engineering.yml`."""

    admission_concepts: list[int]
    icu_concepts: list[int]
    ward_concepts: list[int]
    given_drug_types: list[int]


class CodeMap(Settings):
    """Templates of MEDS codes, such as `LAB//{concept}//{unit}`. See `docs/common-models.md`."""

    admission: list[str] = Field(min_length=1)
    discharge: list[str] = Field(min_length=1)
    sex: list[str] = Field(default_factory=list)
    died: list[str] = Field(default_factory=list)
    icu_admission: list[str] = Field(default_factory=list)
    icu_discharge: list[str] = Field(default_factory=list)
    transfer: list[str] = Field(default_factory=list)
    not_wards: list[str] = Field(default_factory=list)
    results: list[str] = Field(default_factory=list)
    samples: list[str] = Field(default_factory=list)
    infusion_start: list[str] = Field(default_factory=list)
    infusion_end: list[str] = Field(default_factory=list)
    infusion_units: dict[str, str] = Field(default_factory=dict)
    support_start: list[str] = Field(default_factory=list)
    support_end: list[str] = Field(default_factory=list)
    given: list[str] = Field(default_factory=list)
    ordered: list[str] = Field(default_factory=list)
    diagnoses: list[str] = Field(default_factory=list)
    procedures: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _templates_name_what_is_needed(self) -> Self:
        for key, fields in _NEEDED.items():
            for template in getattr(self, key):
                named = set(re.findall(r"\{(\w+)\}", template))
                if not any(named >= set(choice.split()) for choice in fields):
                    wanted = " and ".join(f"{{{name}}}" for name in fields[0].split())
                    raise ValueError(f"the template {template} of {key} lacks {wanted}")
        return self


_NEEDED = {
    "sex": ["sex"],
    "transfer": ["care_unit"],
    **{key: ["concept", "mimic_item"] for key in ("results", "samples")},
    **{key: ["treatment", "mimic_item"] for key in ("infusion_start", "infusion_end")},
    **{key: ["treatment", "mimic_item"] for key in ("support_start", "support_end")},
    **{key: ["treatment"] for key in ("given", "ordered")},
    **{key: ["code icd_version"] for key in ("diagnoses", "procedures")},
}

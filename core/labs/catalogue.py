"""Common tests: how files name them, their full names, their categories and their usual units."""

from collections.abc import Mapping
from dataclasses import dataclass

from core.data.names import says

OTHER = "Other"
KIDNEY, SALTS, BLOOD, URINE, LIVER = "Kidney", "Electrolytes", "Blood count", "Urine", "Liver"
SUGAR, LIPIDS, GASES, HEART, VITALS = "Glucose", "Lipids", "Blood gases", "Heart and infection", "Vital signs"


@dataclass(frozen=True)
class Known:
    spellings: str
    """A pattern for `names.says`."""
    name: str
    category: str
    units: Mapping[str, tuple[float, float]]
    """For each unit, where a population's median could be."""

    def unit(self, median: float) -> str:
        """Nothing, unless the values can only be in one."""
        return next((unit for unit, (low, high) in self.units.items() if low <= median <= high), "")


TESTS = (
    Known(
        "scr|cr|crea|creat|creatinine|lbxscr|lbdscrsi",
        "Creatinine",
        KIDNEY,
        {"µmol/L": (40, 250), "mg/dL": (0.4, 3)},
    ),
    Known("e ?gfr", "eGFR", KIDNEY, {"mL/min/1.73 m²": (20, 130)}),
    Known("bun|urea nitrogen|lbxsbu", "Urea nitrogen", KIDNEY, {"mg/dL": (11, 40)}),
    Known("urea", "Urea", KIDNEY, {"mmol/L": (3, 10)}),
    Known("sna|na|sod|sodium|lbxsnasi", "Sodium", SALTS, {"mmol/L": (125, 150)}),
    Known("sk|k|pot|potassium|lbxsksi", "Potassium", SALTS, {"mmol/L": (3, 5.5)}),
    Known("scl|cl|chloride|lbxsclsi", "Chloride", SALTS, {"mmol/L": (90, 115)}),
    Known("sbc|hco3|bicarb|bicarbonate|lbxsc3si", "Bicarbonate", SALTS, {"mmol/L": (18, 32)}),
    Known("ca|calcium", "Calcium", SALTS, {"mmol/L": (1.9, 2.7), "mg/dL": (7.5, 11)}),
    Known("mg|magnesium", "Magnesium", SALTS, {"mmol/L": (0.6, 1.1)}),
    Known("phos|phosphate", "Phosphate", SALTS, {"mmol/L": (0.8, 1.6), "mg/dL": (2.5, 5)}),
    Known("hgb|hb|hemo|ha?emoglobin|lbxhgb", "Haemoglobin", BLOOD, {"g/L": (85, 170), "g/dL": (10.5, 17)}),
    Known("hct|ha?ematocrit", "Haematocrit", BLOOD, {"%": (22, 52)}),
    Known("wbc|white (blood )?cells?( count)?|lbxwbcsi", "White cells", BLOOD, {"10⁹/L": (3, 16)}),
    Known("pl|plt|platelets?( count)?|lbxpltsi", "Platelets", BLOOD, {"10⁹/L": (100, 400)}),
    Known(
        "u?acr|albumin creatinine ratio|urdact",
        "Albumin to creatinine ratio",
        URINE,
        {"mg/mmol": (0.3, 2.5), "mg/g": (6, 20)},
    ),
    Known("alt|sgpt", "ALT", LIVER, {"U/L": (10, 80)}),
    Known("ast|sgot", "AST", LIVER, {"U/L": (10, 80)}),
    Known("alp|alkphos|alkaline phosphatase", "Alkaline phosphatase", LIVER, {"U/L": (40, 300)}),
    Known("ggt|gamma gt", "GGT", LIVER, {"U/L": (10, 100)}),
    Known("bili|(total )?bilirubin( total)?", "Bilirubin", LIVER, {"µmol/L": (5, 30), "mg/dL": (0.2, 2)}),
    Known("alb|albumin", "Albumin", LIVER, {"g/L": (22, 50), "g/dL": (2.2, 5)}),
    Known("(fasting )?glucose|fpg", "Glucose", SUGAR, {"mmol/L": (4, 12), "mg/dL": (70, 220)}),
    Known("(hb ?)?a1c|lbxgh", "HbA1c", SUGAR, {"%": (4.5, 10), "mmol/mol": (28, 85)}),
    Known(
        "(total )?(chol|cholesterol)", "Total cholesterol", LIPIDS, {"mmol/L": (3.5, 7), "mg/dL": (120, 270)}
    ),
    Known("hdl( cholesterol)?", "HDL cholesterol", LIPIDS, {"mmol/L": (0.8, 2), "mg/dL": (30, 75)}),
    Known("ldl( cholesterol)?", "LDL cholesterol", LIPIDS, {"mmol/L": (1.5, 4.5), "mg/dL": (60, 170)}),
    Known("tg|triglycerides?", "Triglycerides", LIPIDS, {"mmol/L": (0.7, 3), "mg/dL": (60, 260)}),
    Known("p ?h", "pH", GASES, {}),
    Known("pa? ?o2", "PaO₂", GASES, {"kPa": (8, 28), "mmHg": (60, 210)}),
    Known("pa? ?co2", "PaCO₂", GASES, {"kPa": (4, 7), "mmHg": (30, 52)}),
    Known("sa ?o2", "Oxygen saturation", GASES, {"%": (85, 100)}),
    Known("lactate", "Lactate", GASES, {"mmol/L": (0.5, 4)}),
    Known("crp|c reactive protein", "C-reactive protein", HEART, {}),
    Known("troponin ?i|trop i", "Troponin I", HEART, {}),
    Known("troponin ?t|trop t", "Troponin T", HEART, {}),
    Known("tsh", "TSH", "Thyroid", {"mU/L": (0.8, 4)}),
)
SINGLY_CHARGED = ("Sodium", "Potassium", "Chloride", "Bicarbonate")
"""For these a milliequivalent is a millimole."""
VITAL_SIGNS = (
    r"hr|heart rate|pulse|resp rate|temp|temperature|gcs|(ni)?(map|sys abp|dias abp)|[sd]bp|weight|height"
)


def known(name: str) -> Known | None:
    return next((test for test in TESTS if says(name, f"((serum|plasma|blood) )?({test.spellings})")), None)


def category_of(name: str) -> str:
    return test.category if (test := known(name)) else VITALS if says(name, VITAL_SIGNS) else OTHER

"""What a column's name says about it."""

import re

_ACRONYMS = {word.lower(): word for word in ("BMI", "BP", "HDL", "LDL", "HbA1c", "eGFR", "ID", "GP", "NHS")}

# Each is matched against the whole name, as lower-case words with one space between them.
ID = (
    r"(patient|person|subject|participant|member|client|pat|pt|nhs) ?(id|key|no|nr|num|nbr|number|ref)"
    r"|id|pid|mrn|seqn"
)
IDENTIFIER = rf"(.* )?(id|key|nbr|ref|ssn)|(subj|study|record|case|e|u)id|patient|person|subject|{ID}"
NUMBERED = r"(.* )?(no|nr|num|number)|record|index|row|unnamed 0"
"""An identifier, but only if nearly all its values differ."""
CODE = r".* (id|code)|icd ?\d*( .*)?"
CONTACT = (
    r"(.* )?((tele)?phone|tele?fon|tel|mobile|fax|e ?mail|address|post ?code|zip( ?code)?|contact)"
    r"( ?(no|number|details|\d))?"
    r"|(.* )?(patient|pt|first|last|full|given|family|middle|maiden|sur|fore) ?name"
    r"|([fl]|vor|nach)?name|first|last|next of kin"
)
FREE_TEXT = r"(.* )?(notes?|comments?|remarks?|free text)"
PRACTICE = r"(gp )?(practice|clinic)( (id|code|name))?"
GROUP = r"sex|gender|race|ethnicity|ethnic group"
AGE = (
    r"((patient|pt|current|anchor) )?(age|alter)( (in )?(years|yrs|y))?"
    r"( (at (screening|baseline|index)|band|group))?"
)
OUTCOME = r"outcome|class|target|label|case"
AFTERWARDS = (
    r"(.* )?(death|died|dead|deceased|survival|follow ?up|length of stay|s?los)( .*)?|(\w )?time( to .*)?"
)
PRESSURE = r"(.* )?(bp|nibp|rr|blood pressure)( .*)?"
AMOUNT = r"(.* )?(days|age|weight|cost|count|since|to date)( .*)?"
_MEASURE = (
    r"bmi|body mass index|weight|waist|[sd]?bp|blood ?pressure|systolic|diastolic|ap (hi|lo)|[hl]dl|chol"
    r"|cholesterol|triglycerides?|gluc|glucose|(hb ?)?a1c|smok(e|er|es|ing)|cigarettes|cigs|tobacco|alco"
    r"|alcohol|drinks?|activity|(in)?active|exercise|steps|diet|fruits?|veggies|vegetables|salt"
)
_QUALIFIER = (
    r"total|serum|plasma|blood|fasting|resting|mean|avg|latest|current(ly)?|body|phys(ical(ly)?)?|daily|weekly"
    r"|per|day|week|units?|status|level|intake|use|consump(tion)?|heavy|hvy|circumference|hip|ratio|non|c"
    r"|sys|dia|kg|lbs?|cm|m[2²]?|mm|hg|mmhg|mg|d ?l|m?mol|l|pct|min(ute)?s"
)
CHANGEABLE = rf"(({_QUALIFIER}) )*({_MEASURE})( ({_MEASURE}|{_QUALIFIER}))*"
"""A measure and nothing that could make it another thing, such as `survey weight` or `weight at 20`."""
HABIT = r".*(smok|cig|tobacco|alco|drink).*"

# These are matched against a category's values.
NEVER = r"never.*|non ?(smoker|drinker)"
NONE = rf"no|n|none|false|0|{NEVER}"
FORMER = r"(former\w*|ex|past|previous\w*|quit|stopped)( .*)?|ex(smoker|drinker)"
NOT_KNOWN = r"unk(nown)?|missing|refused|declined|other|n ?a|no info.*|(not|don t) (known?|recorded|stated)"
BIRTH = r".*(birth|born).*|dob|d o b"
DATE = rf".*(date|datum).*|(last )?(seen|visit|admitted|discharged)|.* (on|at|dt)|{BIRTH}"


def says(name: str, pattern: str) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.fullmatch(pattern, " ".join(re.findall(r"[^\W_]+", spaced)).lower()) is not None


def label_for(name: str) -> str:
    """`systolic_bp` becomes `Systolic BP`. A name that somebody took care over is kept."""
    if not re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)*", name):
        return name
    first, *rest = name.split("_")
    return " ".join([_ACRONYMS.get(first, first.capitalize()), *(_ACRONYMS.get(word, word) for word in rest)])

"""Studies straight from clinical systems: FHIR and OMOP exports, and SQL queries."""

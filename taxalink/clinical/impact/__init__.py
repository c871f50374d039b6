"""Clinical impact: whether an organism is a pet, a food, an injury's cause or nosocomial."""

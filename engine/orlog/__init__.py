"""orlog: Prolog specs with predicates written in English."""

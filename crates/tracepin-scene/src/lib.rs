//! Scene and smoke tests: what each state looks like in Chrome.

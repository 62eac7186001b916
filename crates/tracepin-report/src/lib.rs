//! What a workspace holds, as a page and in the formats that CI reads.

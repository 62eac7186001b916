//! How a process is ended.

#[derive(Clone, Copy)]
pub enum Ending {
    AtOnce,
    /// The user's own commands get half a second to tidy up, where the system has a way to ask.
    Politely,
}

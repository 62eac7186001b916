//! Where the answer to each request comes from, and when the app gets it.

mod bodies;
mod channels;
mod edge;
mod encodings;
mod folder;
mod mocks;
mod recorded;
mod relay;
mod site;
mod stored;
mod supply;
mod traffic;

pub use bodies::Bodies;
pub use channels::Channels;
pub use edge::{BLANK_PATH, Bounds, Edge, Overstep};
pub use encodings::{Encodings, Loader};
pub use mocks::Mocks;
pub use site::{Serving, Site};
pub use stored::{Content, ORIGIN};
pub use supply::{Code, Network, Sealed, Supply, Used};
pub use traffic::{Class, Traffic};

//! What a context tells its owner.

use tracepin_format::states::Answer;

use super::fetch::{Asked, Kind, RawRequest};
use super::realm::Realm;

pub enum Happening {
    /// A script called a binding. `window` is the number of its window, and `is_top` whether it is in no frame.
    Called {
        binding: String,
        payload: String,
        realm: Realm,
        window: Option<usize>,
        is_top: bool,
    },
    /// A page or a worker has made a request. This comes in the order of the app's own doings.
    Started(Started),
    /// A request is about to leave the browser.
    Asked(Asked),
    /// The page has the head of a response.
    Responded {
        id: String,
    },
    Ended {
        id: String,
    },
    /// A dedicated worker exists, and has yet to run its script.
    WorkerMade {
        target: String,
    },
    /// A pop-up is about to load a page.
    Opening,
    /// A window is sent to an address that another program opens.
    External {
        url: String,
    },
    /// A window shows the document of this load; with none, the window or worker is gone.
    Moved {
        target: String,
        load: Option<String>,
    },
    FrameRemoved {
        frame: String,
    },
    /// A window began or ceased to load.
    Loading,
    Dialog {
        kind: String,
        message: String,
    },
    DialogClosed {
        window: usize,
        answer: Answer,
        text: String,
    },
    /// An uncaught error, or else one that was logged, in one line.
    Error {
        text: String,
        is_uncaught: bool,
    },
    Crashed,
}

pub struct Started {
    pub id: String,
    pub request: RawRequest,
    pub kind: Kind,
    /// Chrome keeps other requests back while it waits for these.
    pub is_urgent: bool,
    pub hides_referrer: bool,
    pub thread: Thread,
    /// The page or worker that made it, and the load of its document.
    pub target: String,
    pub load: String,
    /// None in a worker.
    pub frame: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Thread {
    Page,
    Worker,
    /// A service worker or a worklet, which are neither held still nor recorded.
    Other,
}

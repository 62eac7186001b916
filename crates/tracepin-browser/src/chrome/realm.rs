//! A place where JavaScript runs: a document's own world, an isolated world beside it, or a worker.

use chromiumoxide::cdp::browser_protocol::page::CreateIsolatedWorldParams;
use chromiumoxide::cdp::js_protocol::runtime::{EvaluateParams, ExecutionContextId};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::connection::Client;
use super::error::CallError;
use super::events::{Exception, Remote};

#[derive(Clone)]
pub struct Realm {
    pub(super) client: Client,
    pub(super) place: Place,
    /// None for a worker.
    pub(super) frame: Option<String>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Place {
    /// Whatever document the window shows when the call arrives.
    Current,
    Unique(String),
    Numbered(ExecutionContextId),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Evaluated {
    result: Remote,
    exception_details: Option<Exception>,
}

impl Realm {
    /// Names the page or worker that it is in, as [`super::Started::target`] does.
    pub fn target(&self) -> &str {
        self.client.session()
    }

    pub fn is_worker(&self) -> bool {
        self.frame.is_none()
    }

    pub fn is(&self, other: &Self) -> bool {
        self.target() == other.target() && self.place == other.place
    }

    /// The value of an expression, or of the promise that it gives. The call is sent at once.
    pub fn run<T: DeserializeOwned>(&self, source: String) -> impl Future<Output = Result<T, CallError>> + use<T> {
        self.value_of(EvaluateParams::new(source))
    }

    /// The same, as if a person had just clicked.
    pub fn run_as_user<T: DeserializeOwned>(
        &self,
        source: String,
    ) -> impl Future<Output = Result<T, CallError>> + use<T> {
        self.value_of(EvaluateParams { user_gesture: Some(true), ..EvaluateParams::new(source) })
    }

    /// The same, but the engine stops the expression, as if it threw, before it can change anything.
    pub fn run_if_pure<T: DeserializeOwned>(
        &self,
        source: String,
    ) -> impl Future<Output = Result<T, CallError>> + use<T> {
        self.value_of(EvaluateParams { throw_on_side_effect: Some(true), ..EvaluateParams::new(source) })
    }

    /// A world of this name beside the document's own, in which `script` has run.
    pub async fn isolated(&self, name: &str, script: String) -> Result<Self, CallError> {
        let frame = self.frame.clone().ok_or(CallError::Navigated)?;
        let create =
            CreateIsolatedWorldParams { world_name: Some(name.into()), ..CreateIsolatedWorldParams::new(frame) };
        let created = self.client.call(create).await?;
        let world = Self { place: Place::Numbered(created.execution_context_id), ..self.clone() };
        world.run::<()>(script).await?;
        Ok(world)
    }

    pub(super) fn evaluate(
        &self,
        mut params: EvaluateParams,
    ) -> impl Future<Output = Result<Remote, CallError>> + use<> {
        params.await_promise = Some(true);
        match &self.place {
            Place::Current => {}
            Place::Unique(id) => params.unique_context_id = Some(id.clone()),
            Place::Numbered(id) => params.context_id = Some(*id),
        }
        let answer = self.client.call_for::<Evaluated, _>(params);
        async move {
            let Evaluated { result, exception_details } = answer.await?;
            let Some(details) = exception_details else { return Ok(result) };
            Err(CallError::Threw { text: details.line(), class: details.exception.and_then(|error| error.class_name) })
        }
    }

    fn value_of<T: DeserializeOwned>(
        &self,
        params: EvaluateParams,
    ) -> impl Future<Output = Result<T, CallError>> + use<T> {
        let remote = self.evaluate(EvaluateParams { return_by_value: Some(true), ..params });
        async move {
            let unreadable =
                |error: serde_json::Error| CallError::of_refusal(EvaluateParams::IDENTIFIER, error.to_string());
            serde_json::from_value(remote.await?.value).map_err(unreadable)
        }
    }
}

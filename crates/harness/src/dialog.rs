//! The client's side of what a server sends unasked: questions, progress and notifications.

use std::sync::Arc;

use parking_lot::Mutex;
use rmcp::{
    ClientHandler, ErrorData, RoleClient,
    model::{
        ClientCapabilities, ClientConfig, ElicitRequestParams, ElicitResult, ElicitationAction,
        ElicitationCapability, Implementation, ProgressNotificationParam, ProtocolVersion,
        ResourceUpdatedNotificationParam,
    },
    service::{NotificationContext, RequestContext},
};
use serde_json::json;
use tokio::sync::{mpsc, oneshot};

/// How the client treats a question.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Dialog {
    /// It declares no dialogs, so it is handed tokens.
    #[default]
    None,
    /// The person says yes.
    Accept,
    /// The person says no.
    Decline,
    /// It accepts with no content, as clients do that never show the form.
    AcceptUnseen,
    /// It declares dialogs and then fails to show one.
    Broken,
    /// Each question waits for [`Client::next_question`](crate::Client::next_question).
    Manual,
}

/// A dialog that is on the screen. Dropping it says no.
#[derive(Debug)]
pub struct OpenQuestion {
    /// What the person reads.
    pub text: String,
    answer: oneshot::Sender<()>,
}

impl OpenQuestion {
    /// Says yes.
    pub fn accept(self) {
        // The call may have been cancelled meanwhile.
        let _ = self.answer.send(());
    }
}

#[derive(Debug, Default)]
pub(crate) struct Heard {
    pub(crate) questions: Vec<String>,
    pub(crate) progress: Vec<ProgressNotificationParam>,
}

pub(crate) struct Listener {
    pub(crate) dialog: Dialog,
    pub(crate) version: ProtocolVersion,
    pub(crate) heard: Arc<Mutex<Heard>>,
    pub(crate) open_questions: mpsc::UnboundedSender<OpenQuestion>,
    pub(crate) updates: mpsc::UnboundedSender<String>,
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        let mut capabilities = ClientCapabilities::default();
        capabilities.elicitation = (self.dialog != Dialog::None).then(ElicitationCapability::new);
        let mut config = ClientConfig::new(
            capabilities,
            Implementation::new("harness", env!("CARGO_PKG_VERSION")),
        );
        config.protocol_version = self.version.clone();
        config
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let ElicitRequestParams::FormElicitationParams { message: text, .. } = request else {
            return Err(ErrorData::invalid_params("only forms were declared", None));
        };
        self.heard.lock().questions.push(text.clone());
        let is_yes = match self.dialog {
            Dialog::Accept => true,
            Dialog::Decline => false,
            Dialog::AcceptUnseen => return Ok(ElicitResult::new(ElicitationAction::Accept)),
            Dialog::None | Dialog::Broken => {
                return Err(ErrorData::internal_error("no dialog can be shown", None));
            }
            Dialog::Manual => {
                let (answer, answered) = oneshot::channel();
                self.open_questions
                    .send(OpenQuestion { text, answer })
                    .is_ok()
                    && answered.await.is_ok()
            }
        };
        Ok(if is_yes {
            ElicitResult::new(ElicitationAction::Accept).with_content(json!({"confirm": true}))
        } else {
            ElicitResult::new(ElicitationAction::Decline)
        })
    }

    async fn on_progress(
        &self,
        progress: ProgressNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        self.heard.lock().progress.push(progress);
    }

    async fn on_resource_updated(
        &self,
        update: ResourceUpdatedNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        let _ = self.updates.send(update.uri);
    }
}

//! A second try for a step that tidies up, and that a later run would not know to be missing.

use crate::api::ApiError;

/// Runs `step`, which must be safe to repeat, and once more if it fails in a way that may pass.
pub(super) async fn twice<T, Step>(step: impl Fn() -> Step) -> Result<T, ApiError>
where
    Step: Future<Output = Result<T, ApiError>>,
{
    match step().await {
        Err(error) if error.may_have_landed() => step().await,
        outcome => outcome,
    }
}

//! Passes a call's progress on to a client that asked for it.

use std::time::Duration;

use rmcp::{RoleServer, model::ProgressNotificationParam, service::RequestContext};

use crate::call::{Call, Progress};

const MIN_INTERVAL: Duration = Duration::from_millis(100);

/// Runs `work`, reporting its progress until it ends.
pub(super) async fn reported<T>(
    call: &Call,
    context: &RequestContext<RoleServer>,
    work: impl Future<Output = T>,
) -> T {
    let Some(token) = context.meta.get_progress_token() else {
        return work.await;
    };
    let mut updates = call.watch_progress();
    let report = async {
        let mut running_total = RunningTotal::default();
        while updates.changed().await.is_ok() {
            let progress = updates.borrow_and_update().clone();
            let Some((done, total)) = running_total.advance(&progress) else {
                continue;
            };
            let mut notice = ProgressNotificationParam::new(token.clone(), done as f64)
                .with_message(progress.activity);
            notice.total = total.map(|total| total as f64);
            // A client that has gone is noticed by the transport.
            let _ = context.peer.notify_progress(notice).await;
            tokio::time::sleep(MIN_INTERVAL).await;
        }
        std::future::pending().await
    };
    tokio::select! {
        biased;
        value = work => value,
        never = report => never,
    }
}

/// The protocol wants a figure that only grows, while each stage of a call counts from zero.
#[derive(Default)]
struct RunningTotal {
    earlier_stages: u64,
    last: Option<Progress>,
}

impl RunningTotal {
    fn advance(&mut self, now: &Progress) -> Option<(u64, Option<u64>)> {
        match self.last.replace(now.clone()) {
            Some(last) if last.activity != now.activity || now.done < last.done => {
                self.earlier_stages += last.done + 1
            }
            Some(last) if now.done == last.done => return None,
            _ => {}
        }
        Some((
            self.earlier_stages + now.done,
            now.total.map(|total| self.earlier_stages + total),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn progress_grows_across_stages() {
        let mut running_total = RunningTotal::default();
        let steps = [
            (0, "read"),
            (5, "read"),
            (5, "read"),
            (0, "write"),
            (9, "write"),
        ];
        let sent = steps.map(|(done, activity)| {
            running_total.advance(&Progress {
                done,
                total: Some(9),
                activity,
            })
        });
        assert_eq!(
            sent,
            [
                Some((0, Some(9))),
                Some((5, Some(9))),
                None,
                Some((6, Some(15))),
                Some((15, Some(15)))
            ]
        );
    }
}

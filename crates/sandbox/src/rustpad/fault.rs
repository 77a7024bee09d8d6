//! The ways in which a socket of the stand-in can go wrong.

use std::time::Duration;

/// What happens, once, to the next edit or the next opening of a socket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SocketFault {
    /// The socket ends and the edit is lost.
    DropBeforeEdit,
    /// The edit is applied, and the socket ends before the acknowledgement.
    DropAfterEdit,
    /// The client loses its socket, but the server holds on to it and applies the edit this much later.
    LateEdit(Duration),
    /// The edit is lost, and the socket stays open and silent.
    StallBeforeEdit,
    /// The edit is applied, and the socket stays open and silent.
    StallAfterEdit,
    /// The socket opens and sends nothing.
    Silence,
    /// The socket ends after `Identity`.
    DropBeforeLog,
    /// The opening log is not valid JSON.
    MalformedLog,
    /// The opening log holds an operation that does not fit the text before it.
    InconsistentLog,
    /// The opening log starts at revision 5.
    GappedLog,
    /// Valid `History` messages follow one another without end, and nothing is read.
    EndlessLog,
    /// The opening log is one message whose fragments never end.
    EndlessMessage,
}

impl SocketFault {
    /// One of each kind.
    pub const ALL: [Self; 12] = [
        Self::DropBeforeEdit,
        Self::DropAfterEdit,
        Self::LateEdit(Duration::from_millis(100)),
        Self::StallBeforeEdit,
        Self::StallAfterEdit,
        Self::Silence,
        Self::DropBeforeLog,
        Self::MalformedLog,
        Self::InconsistentLog,
        Self::GappedLog,
        Self::EndlessLog,
        Self::EndlessMessage,
    ];

    /// Whether this waits for an edit, as opposed to a new socket.
    pub fn strikes_an_edit(self) -> bool {
        matches!(
            self,
            Self::DropBeforeEdit
                | Self::DropAfterEdit
                | Self::LateEdit(_)
                | Self::StallBeforeEdit
                | Self::StallAfterEdit
        )
    }
}

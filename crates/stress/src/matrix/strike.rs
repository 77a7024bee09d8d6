//! The things that can go wrong in one call.

use sandbox::{Fault, Seen, When};

use crate::{Cost, Scene};

/// Sent as a proxy's header. It is too short to be masked in users' text, but not in an error.
pub(super) const PROXY_SECRET: &str = "gate-k3y-9f2c";

/// A wait that no call may sit out.
const LONG_BAN: Fault = Fault::TooManyRequests { retry_after: 3_600 };

#[derive(Debug, Clone, Copy)]
pub(super) enum Strike<OwnFault> {
    /// At the request of this number only.
    Once(usize, Fault),
    /// At that request and all later ones.
    Onwards(usize, Fault),
    /// A refusal that repeats the secrets. Unlike the body of a 500, it is quoted.
    Echo(usize),
    /// No write is answered or carried out, from the write of this number on, while reads go through.
    WritesHang(usize),
    /// Someone else writes while the request of this number waits.
    SecondWriter(usize),
    /// The disk fills up while the request of this number waits.
    DiskFull(usize),
    Own(OwnFault),
    /// Between an earlier call and this one.
    RestartBeforeCall,
    RestartBeforeApproval,
}

impl<OwnFault: Copy> Strike<OwnFault> {
    /// All that can meet a call which makes these requests.
    pub(super) fn all<S: Scene<OwnFault = OwnFault>>(
        requests: &[Seen],
        asks: bool,
        is_write: bool,
    ) -> Vec<(Self, Cost)> {
        let mut all = vec![(Self::RestartBeforeCall, Cost::Quick)];
        all.extend(asks.then_some((Self::RestartBeforeApproval, Cost::Quick)));
        all.extend(
            S::own_faults()
                .into_iter()
                .map(|(fault, cost)| (Self::Own(fault), cost)),
        );
        let writes = requests.iter().filter(|request| request.is_write());
        all.extend((1..=writes.count()).map(|write| (Self::WritesHang(write), Cost::Stall)));
        for request in 1..=requests.len() {
            all.extend(is_write.then_some((Self::SecondWriter(request), Cost::Quick)));
            all.push((Self::DiskFull(request), Cost::Quick));
            all.push((Self::Echo(request), Cost::Quick));
            all.push((Self::Once(request, LONG_BAN), Cost::Quick));
            for fault in Fault::ALL {
                let strikes = [Self::Once(request, fault), Self::Onwards(request, fault)];
                all.extend(strikes.map(|strike| (strike, Cost::of(fault))));
            }
        }
        all
    }

    /// Call this just before the call.
    pub(super) fn arm(self, scene: &impl Scene<OwnFault = OwnFault>) {
        let wire = scene.wire();
        match self {
            Self::Once(request, fault) => wire.inject(When::nth(request), fault),
            Self::Onwards(request, fault) => wire.inject(When::nth(request).onwards(), fault),
            Self::Echo(request) => wire.inject(When::nth(request), echo(scene)),
            Self::WritesHang(write) => {
                wire.inject(When::nth(write).of_writes().onwards(), Fault::NoAnswer)
            }
            Self::Own(fault) => scene.switch_on(fault),
            Self::RestartBeforeCall => scene.restart(),
            Self::RestartBeforeApproval | Self::SecondWriter(_) | Self::DiskFull(_) => {}
        }
    }

    pub(super) fn fault(self) -> Option<Fault> {
        match self {
            Self::Once(_, fault) | Self::Onwards(_, fault) => Some(fault),
            _ => None,
        }
    }

    /// Whether a call that `sent` these requests must get past it, by trying again if need be.
    pub(super) fn is_harmless(self, sent: &[Seen], needs_disk: bool) -> bool {
        use Fault::*;
        match self {
            Self::Once(_, LONG_BAN) => false,
            Self::Once(_, TooManyRequests { .. }) | Self::SecondWriter(_) => true,
            Self::DiskFull(_) => !needs_disk,
            Self::Once(
                request,
                ResetBefore | ResetAfter | BadGateway | BadGatewayAfter | CutOff,
            ) => sent
                .get(request - 1)
                .is_none_or(|struck| !struck.is_write()),
            _ => self.is_restart() || self.fault() == Some(UnknownFields),
        }
    }

    pub(super) fn is_restart(self) -> bool {
        matches!(self, Self::RestartBeforeCall | Self::RestartBeforeApproval)
    }
}

/// A refusal that repeats the secrets.
pub(super) fn echo(scene: &impl Scene) -> Fault {
    let token = scene.token().unwrap_or_default();
    let body = format!("Not for {PROXY_SECRET} with Bearer {token}").leak();
    Fault::Reply { status: 403, body }
}

impl Cost {
    /// That of a fault of HTTP.
    pub fn of(fault: Fault) -> Self {
        match fault {
            _ if fault.stalls() => Self::Stall,
            Fault::Oversized | Fault::Compressed => Self::Flood,
            _ => Self::Quick,
        }
    }
}

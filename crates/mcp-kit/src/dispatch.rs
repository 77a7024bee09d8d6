//! The one path of every call: decode, queue, run, ask, and clean the result.

use std::{
    panic::AssertUnwindSafe,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::FutureExt;
use serde_json::Value;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    Approval, Call, Catalogue, Effect, Question, Reply, Service, Setup, Surface, ToolError,
    Upstream,
    approval::{Answer, CONFIRM_TOKEN, Pending, Person, QUESTION_LIFETIME, Route, Waiting},
    arguments,
    catalogue::{AnyTool, Job, Outcome, Resume},
    queue::{Place, Queues},
    redact::{CONTENT_MASK, Redactor},
    scaled,
    schema::Object,
    settings::{Environment, NotSetUp, Settings, SettingsError},
};

/// A target that changes under every answer would otherwise be asked about for ever.
const MOST_QUESTIONS: usize = 5;
/// A script may close stdin right behind its last request, and still expect the answer. This ends
/// just before rmcp's own five seconds, after which a call would get no answer at all.
const LAST_READS: Duration = Duration::from_millis(4_500);

/// How this caller gives an approval.
pub(crate) enum Channel<'a> {
    /// A dialog in the handshake era, or a terminal.
    Live(&'a dyn Person),
    /// The call ends with the question, and the client repeats it with the handle and the answer.
    RoundTrip {
        handle: Option<String>,
        answer: Option<Answer>,
    },
    /// The model repeats the call with a token.
    Token,
}

pub(crate) struct Invocation<'a, S> {
    pub(crate) tool: &'a AnyTool<S>,
    pub(crate) arguments: Object,
    pub(crate) call: Call,
    pub(crate) channel: Channel<'a>,
    /// Its place among the calls that the transport has read. Held until it is in its own queue.
    pub(crate) arrival: Option<Place>,
}

pub(crate) enum Response {
    Reply(Reply),
    /// Only on [`Channel::RoundTrip`].
    InputRequired {
        handle: String,
        question: Question,
    },
}

/// A plan that waits for its answer.
struct Paused {
    queue: Option<String>,
    resume: Resume,
}

impl Paused {
    fn approve(self, call: &Call) -> Job {
        Job {
            queue: self.queue,
            work: (self.resume)(Approval(()), call.clone()),
        }
    }
}

/// Shared by all sessions of a process.
pub(crate) struct Dispatcher<S> {
    pub(crate) catalogue: Catalogue<S>,
    /// The extra tools that only the switch keeps away.
    switched_off: Vec<&'static str>,
    pub(crate) surface: Surface,
    pub(crate) elicitation: bool,
    service: Result<Arc<S>, NotSetUp>,
    redactor: Redactor,
    pending: Pending<Paused>,
    queues: Queues,
    writes: TaskTracker,
    /// No new work is taken.
    stopping: CancellationToken,
    /// Nothing is waited for any more. It comes with `stopping`, or earlier if the client has left.
    closing: CancellationToken,
}

impl<S: Service> Dispatcher<S> {
    /// Reads the settings, and builds what they describe.
    pub(crate) fn configure(
        environment: &Environment,
        surface: fn(&Settings) -> Surface,
        warnings: &mut Vec<String>,
    ) -> Result<(Settings, Self), SettingsError> {
        let settings = Settings::read(environment, warnings)?;
        let dispatcher = Self::new(&settings, surface(&settings), warnings)?;
        Ok((settings, dispatcher))
    }

    fn new(
        settings: &Settings,
        surface: Surface,
        warnings: &mut Vec<String>,
    ) -> Result<Self, SettingsError> {
        let catalogue = S::catalogue();
        let specs = catalogue.specs();
        let mut tools = settings.filter.select(&specs, warnings)?;
        let mut switched_off = settings.filter.with_extras(&specs);
        switched_off.retain(|name| !tools.contains(name));
        let catalogue = catalogue.narrowed_to(&tools);
        if surface == Surface::CommandLine {
            tools.retain(|name| {
                catalogue
                    .find(name)
                    .is_some_and(|tool| tool.spec.on_command_line)
            });
        }
        let service = settings.connection.clone().map(|connection| {
            let upstream = Upstream::new(S::PROFILE, connection, settings.redactor.clone());
            S::new(Setup {
                upstream,
                surface,
                tools,
                variables: settings.variables.clone(),
            })
        });
        let service = match service {
            Ok(built) => Ok(Arc::new(built.map_err(|invalid| {
                SettingsError::Invalid {
                    variable: S::PROFILE.variable(invalid.suffix),
                    complaint: invalid.complaint,
                }
            })?)),
            Err(missing) => Err(missing),
        };
        Ok(Self {
            catalogue,
            switched_off,
            surface,
            elicitation: settings.elicitation,
            service,
            redactor: settings.redactor.clone(),
            pending: Pending::new(),
            queues: Queues::default(),
            writes: TaskTracker::new(),
            stopping: CancellationToken::new(),
            closing: CancellationToken::new(),
        })
    }

    pub(crate) fn service(&self) -> Result<&Arc<S>, ToolError> {
        self.service
            .as_ref()
            .map_err(|missing| ToolError::new(missing.to_string()))
    }

    /// The remedy for calling `name`, if it is an extra tool and only the switch keeps it away.
    pub(crate) fn switch_for(&self, name: &str) -> Option<String> {
        self.switched_off.contains(&name).then(|| {
            let switch = S::PROFILE.variable("EXTRA_TOOLS");
            format!(
                "{name} is an extra tool, which needs {switch}=true in the server's environment."
            )
        })
    }

    pub(crate) async fn dispatch(
        &self,
        invocation: Invocation<'_, S>,
    ) -> Result<Response, ToolError> {
        let (tool, started) = (invocation.tool.spec.name, Instant::now());
        let mut response = self.run(invocation).await;
        let status = match &response {
            Ok(Response::Reply(_)) => "ok".to_owned(),
            Ok(Response::InputRequired { .. }) => "asked".to_owned(),
            Err(error) => format!("error ({:?})", error.effect()),
        };
        tracing::debug!("call {tool}: {status} in {:.1?}", started.elapsed());
        match &mut response {
            Ok(Response::Reply(reply)) => reply.redact(&self.redactor),
            Ok(Response::InputRequired { .. }) => {}
            Err(error) => error.redact(&self.redactor),
        }
        response
    }

    /// Refuses new work, closes open questions, and waits for the writes under way.
    pub(crate) async fn finish_writes(&self) {
        self.close();
        self.stopping.cancel();
        self.writes.close();
        self.writes.wait().await;
    }

    /// Ends waits and open questions, and soon reads too. Writes that have been sent are still made.
    pub(crate) fn close(&self) {
        self.closing.cancel();
    }

    /// Resolves once the process is about to exit.
    pub(crate) async fn closing(&self) {
        self.closing.cancelled().await;
    }

    async fn run(&self, invocation: Invocation<'_, S>) -> Result<Response, ToolError> {
        let Invocation {
            tool,
            arguments,
            call,
            channel,
            mut arrival,
        } = invocation;
        let call = call.closing_with(self.closing.clone());
        let service = self.service()?;
        let mut arguments = arguments::conform(arguments, &tool.input_rules)?;
        let token = arguments.shift_remove(CONFIRM_TOKEN);
        let arguments = Value::Object(arguments);
        if tool.spec.writes() && self.redactor.has_masked(&arguments) {
            return Err(masked());
        }
        let route = if matches!(channel, Channel::Token) {
            Route::Token
        } else {
            Route::Dialog
        };
        let waiting = Waiting {
            principal: call.principal(),
            route,
            tool: tool.spec.name,
            arguments: &arguments,
        };

        let mut job =
            match self.answered_plan(&channel, token.as_ref().and_then(Value::as_str), waiting)? {
                Some(paused) => paused.approve(&call),
                None => (tool.prepare)(Arc::clone(service), &arguments, call.clone())?,
            };
        for asked in 0..=MOST_QUESTIONS {
            let queue = job.queue.clone();
            let (question, paused) = match self
                .take_turn(job, arrival.take(), tool.spec.writes(), &call)
                .await?
            {
                Outcome::Done(reply) => return Ok(Response::Reply(reply)),
                Outcome::Ask(..) if asked == MOST_QUESTIONS => break,
                Outcome::Ask(question, resume) => {
                    (question.redacted(&self.redactor), Paused { queue, resume })
                }
            };
            let Channel::Live(person) = channel else {
                return self.defer(question, paused, waiting);
            };
            self.ask(person, &question, &call).await?;
            job = paused.approve(&call);
        }
        Err(ToolError::new(
            "The target changed after each approval. Try again when it is quieter.",
        ))
    }

    /// The plan that an earlier call left, if this call approves it.
    fn answered_plan(
        &self,
        channel: &Channel<'_>,
        token: Option<&str>,
        waiting: Waiting<'_>,
    ) -> Result<Option<Paused>, ToolError> {
        match (channel, token) {
            (Channel::Token, Some(token)) => {
                let plan = self
                    .pending
                    .take(token.trim().trim_matches('"'), waiting)
                    .map_err(|refusal| {
                        let remedy = "Call again without it to get a new one.";
                        ToolError::new(format!(
                            "The {CONFIRM_TOKEN} was refused: {refusal}. {remedy}"
                        ))
                    });
                plan.map(Some)
            }
            (Channel::RoundTrip { handle, answer }, _) => {
                // Without a known handle and an answer, the call starts over and asks again.
                let plan = handle
                    .as_ref()
                    .and_then(|handle| self.pending.take(handle, waiting).ok());
                answer.map_or(Ok(None), |answer| {
                    answer.approval(self.surface).map(|_| plan)
                })
            }
            _ => Ok(None),
        }
    }

    async fn take_turn(
        &self,
        job: Job,
        arrival: Option<Place>,
        writes: bool,
        call: &Call,
    ) -> Result<Outcome, ToolError> {
        if self.stopping.is_cancelled() {
            return Err(stopping());
        }
        let _counted = writes.then(|| self.writes.token());
        let turn = async {
            let arrival = turn_of(arrival).await;
            let place = job.queue.map(|key| self.queues.join(&key));
            drop(arrival);
            turn_of(place).await
        };
        let place = unless_cancelled(call, turn).await?;
        if !writes {
            // Without an answer, the client would wait for ever.
            let read = AssertUnwindSafe(job.work).catch_unwind();
            let too_late = async {
                self.closing().await;
                tokio::time::sleep(scaled(LAST_READS)).await;
            };
            let outcome = tokio::select! {
                biased;
                outcome = unless_cancelled(call, read) => outcome?,
                () = too_late => return Err(stopping()),
            };
            return outcome
                .map_err(|_| ToolError::new("The call ended on a fault in this server."))?;
        }
        // A task of its own: a transport that drops the request must not cut a write in half.
        let write = self.writes.spawn(async move {
            let _place = place;
            job.work.await
        });
        write.await.map_err(|_| {
            ToolError::new("The call ended on a fault in this server.").with_effect(Effect::Unknown)
        })?
    }

    async fn ask(
        &self,
        person: &dyn Person,
        question: &Question,
        call: &Call,
    ) -> Result<(), ToolError> {
        let answer = tokio::time::timeout(QUESTION_LIFETIME, person.ask(question));
        let answer = unless_cancelled(call, self.closing.run_until_cancelled(answer))
            .await?
            .ok_or_else(stopping)?;
        answer
            .unwrap_or(Answer::None)
            .approval(self.surface)
            .map(drop)
    }

    fn defer(
        &self,
        question: Question,
        paused: Paused,
        waiting: Waiting<'_>,
    ) -> Result<Response, ToolError> {
        let key = self.pending.insert(waiting, paused).map_err(|error| {
            ToolError::new(format!(
                "Cannot ask for approval: the system gives no random numbers ({error})."
            ))
        })?;
        match waiting.route {
            Route::Token => Err(ToolError::new(question.for_model(waiting.tool, &key))),
            Route::Dialog => Ok(Response::InputRequired {
                handle: key,
                question,
            }),
        }
    }
}

async fn turn_of(place: Option<Place>) -> Option<Place> {
    Some(place?.turn().await)
}

async fn unless_cancelled<T>(call: &Call, work: impl Future<Output = T>) -> Result<T, ToolError> {
    tokio::select! {
        biased;
        () = call.cancelled() => Err(ToolError::cancelled()),
        value = work => Ok(value),
    }
}

fn stopping() -> ToolError {
    ToolError::new("The server is shutting down. Call again when it is back.")
}

fn masked() -> ToolError {
    ToolError::argument(format!(
        "An argument holds {CONTENT_MASK}, which results show in place of a secret from this \
         server's settings. Writing it would destroy the real text. \
         Change only the text around it."
    ))
}

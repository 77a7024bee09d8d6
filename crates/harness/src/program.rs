//! What to start, with which settings, and through which interface.

use std::{collections::BTreeMap, ffi::OsString, path::Path, process::Stdio, sync::Arc};

use anyhow::{Context, Result};
use rmcp::{
    model::ProtocolVersion,
    transport::{
        StreamableHttpClientTransport, streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use sandbox::loopback_client;
use tempfile::TempDir;
use tokio::{io::AsyncWriteExt, process::Command};

use crate::{Client, Dialog, Process, client::Profile};

/// All else is withheld, so that a developer's own settings never reach a test.
const INHERITED: [&str; 3] = ["PATH", "SystemRoot", "LLVM_PROFILE_FILE"];
const HTTP_TOKEN: &str = "harness-0123456789abcdef0123456789abcdef";

/// The two ways in which a session begins, and a question is asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Era {
    /// `initialize`, up to revision 2025-11-25.
    Handshake,
    /// Revision 2026-07-28.
    Stateless,
}

/// A server's command and settings, and the manner of the client that will talk to it.
#[derive(Debug, Clone)]
#[must_use]
pub struct Program {
    executable: OsString,
    arguments: Vec<String>,
    environment: BTreeMap<String, String>,
    client: Profile,
}

/// A command that has run to its end.
#[derive(Debug, Clone)]
pub struct Finished {
    /// The exit code, unless a signal ended it.
    pub code: Option<i32>,
    /// All of stdout.
    pub stdout: String,
    /// All of stderr.
    pub stderr: String,
}

/// A server that listens for HTTP on a free loopback port.
#[derive(Debug)]
pub struct HttpServer {
    /// Its `/mcp` address.
    pub url: String,
    /// The bearer token that it wants.
    pub token: &'static str,
    /// Its process.
    pub process: Process,
    program: Program,
}

impl Program {
    /// A program with no settings, for a handshake-era client without dialogs. It has a
    /// temporary home and data folder, which its clones share.
    #[expect(
        clippy::expect_used,
        reason = "no test can run without a temporary folder"
    )]
    pub fn new(executable: impl Into<OsString>) -> Self {
        let home = TempDir::new().expect("a temporary folder");
        // Named outright: on Windows no variable moves the default one.
        let folders = [
            ("HOME", home.path().to_owned()),
            ("USERPROFILE", home.path().to_owned()),
            ("LINKWARDEN_DATA_DIR", home.path().join("data")),
        ];
        let folders = folders.map(|(name, path)| (name.to_owned(), path.display().to_string()));
        Self {
            executable: executable.into(),
            arguments: Vec::new(),
            environment: folders.into(),
            client: Profile {
                home: Arc::new(home),
                dialog: Dialog::None,
                version: ProtocolVersion::V_2025_11_25,
                checks_results: true,
                lists_tools: true,
            },
        }
    }

    /// Adds arguments that are always passed, such as an interpreter's script.
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// Sets a variable.
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.environment.insert(name.into(), value.into());
        self
    }

    /// Its temporary home folder. `LINKWARDEN_DATA_DIR` is `data` in it, unless it has been set.
    pub fn home(&self) -> &Path {
        self.client.home.path()
    }

    /// Divides the deadlines and long waits of a debug build by `factor`.
    pub fn clock_speed(self, factor: u32) -> Self {
        self.env("MCP_TEST_CLOCK_SPEED", factor.to_string())
    }

    /// Divides only the waits of more than 15 seconds, so that a request keeps its whole deadline.
    pub fn long_wait_speed(self, factor: u32) -> Self {
        self.clock_speed(factor).env("MCP_TEST_CLOCK_SPARED", "15")
    }

    /// Sets how the client treats questions.
    pub fn dialog(mut self, dialog: Dialog) -> Self {
        self.client.dialog = dialog;
        self
    }

    /// Speaks the newest revision of an era.
    pub fn era(self, era: Era) -> Self {
        self.revision(match era {
            Era::Handshake => ProtocolVersion::V_2025_11_25,
            Era::Stateless => ProtocolVersion::V_2026_07_28,
        })
    }

    /// Speaks this revision.
    pub fn revision(mut self, version: ProtocolVersion) -> Self {
        self.client.version = version;
        self
    }

    /// Does not hold results to their schemas, which would count in a timing.
    pub fn unchecked(mut self) -> Self {
        self.client.checks_results = false;
        self
    }

    /// Does not list the tools, which takes longer than most calls. Results then go unchecked too.
    pub fn unlisted(mut self) -> Self {
        self.client.lists_tools = false;
        self
    }

    /// Makes an allocation fail, and so ends the program, past this many bytes. Linux only.
    pub fn memory_cap(self, bytes: u64) -> Self {
        self.after_shell_command(&format!("ulimit -d {}", bytes >> 10))
    }

    /// Lets it outlive [`Process::set_disk_full`], whose limit comes with a signal. Linux only.
    pub fn with_fillable_disk(self) -> Self {
        self.after_shell_command("trap '' XFSZ")
    }

    fn after_shell_command(mut self, command: &str) -> Self {
        if cfg!(target_os = "linux") {
            let script = format!(r#"{command} && exec "$0" "$@""#);
            let executable = std::mem::replace(&mut self.executable, "sh".into());
            let shell = [
                "-c".to_owned(),
                script,
                executable.to_string_lossy().into_owned(),
            ];
            self.arguments.splice(..0, shell);
        }
        self
    }

    /// The command as it would be run, with all three streams piped.
    pub fn command(&self) -> Command {
        let inherited = INHERITED
            .iter()
            .filter_map(|name| Some((name, std::env::var_os(name)?)));
        let mut command = Command::new(&self.executable);
        command
            .args(&self.arguments)
            .env_clear()
            .envs(inherited)
            .envs(&self.environment);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        command
    }

    /// Starts it on stdio, opens a session and lists the tools.
    pub async fn start(&self) -> Result<Client> {
        let mut child = self.command().spawn()?;
        let streams = child
            .stdout
            .take()
            .zip(child.stdin.take())
            .context("stdio is not piped")?;
        Client::connect(&self.client, Process::watch(child)?, streams).await
    }

    /// Starts it on HTTP. `prefix` is what its variables' names start with.
    pub async fn serve_http(&self, prefix: &str) -> Result<HttpServer> {
        let program = self
            .clone()
            .env(format!("{prefix}_HTTP_ADDR"), "127.0.0.1:0")
            .env(format!("{prefix}_HTTP_TOKEN"), HTTP_TOKEN);
        let process = Process::watch(program.command().spawn()?)?;
        Ok(HttpServer {
            url: process.logged("serving MCP at ").await?,
            token: HTTP_TOKEN,
            process,
            program,
        })
    }

    /// Runs it to its end with these arguments and this input.
    pub async fn run(&self, arguments: &[&str], input: &str) -> Result<Finished> {
        let mut child = self.command().args(arguments).spawn()?;
        let mut stdin = child.stdin.take().context("stdin is not piped")?;
        // The program is free not to read its input.
        let feed = async move { drop(stdin.write_all(input.as_bytes()).await) };
        let output = tokio::join!(feed, child.wait_with_output()).1?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ok(Finished {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        })
    }
}

impl HttpServer {
    /// Opens one more session, and lists the tools.
    pub async fn connect(&self) -> Result<Client> {
        let config = StreamableHttpClientTransportConfig::with_uri(self.url.as_str())
            .auth_header(self.token);
        let transport =
            StreamableHttpClientTransport::with_client(loopback_client().build()?, config);
        Client::connect(&self.program.client, self.process.clone(), transport).await
    }
}

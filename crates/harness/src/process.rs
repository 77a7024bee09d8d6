//! A running server as the operating system sees it.

use std::{fs, process::ExitStatus, sync::Arc};

use anyhow::{Context, Result, ensure};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
    sync::{Mutex, watch},
};

/// A server's process. It is killed when the last clone is dropped.
#[derive(Debug, Clone)]
pub struct Process {
    child: Arc<Mutex<Child>>,
    id: u32,
    log: watch::Receiver<String>,
}

impl Process {
    /// Takes over a child whose stderr is piped.
    pub fn watch(mut child: Child) -> Result<Self> {
        let mut lines = BufReader::new(child.stderr.take().context("stderr is not piped")?).lines();
        let (writer, log) = watch::channel(String::new());
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                writer.send_modify(|log| log.extend([line.as_str(), "\n"]));
            }
        });
        Ok(Self {
            id: child.id().context("the server has exited")?,
            child: Arc::new(Mutex::new(child)),
            log,
        })
    }

    /// What it has written to stderr so far.
    pub fn log(&self) -> String {
        self.log.borrow().clone()
    }

    /// Waits until stderr holds `marker`, and gives the rest of that line.
    pub async fn logged(&self, marker: &str) -> Result<String> {
        let _ = self.log.clone().wait_for(|log| log.contains(marker)).await;
        let log = self.log();
        let (_, rest) = log
            .split_once(marker)
            .with_context(|| format!("the server ended with: {log}"))?;
        Ok(rest.lines().next().unwrap_or_default().to_owned())
    }

    /// Sends SIGTERM. Unix only.
    pub async fn terminate(&self) -> Result<()> {
        let sent = Command::new("sh")
            .args(["-c", &format!("kill -TERM {}", self.id)])
            .status()
            .await?;
        ensure!(sent.success(), "the signal was not sent");
        Ok(())
    }

    /// Makes every write to a file fail, or work again. A limit on the size of files does that
    /// without privileges. Linux only.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub fn set_disk_full(&self, is_full: bool) -> Result<()> {
        #[cfg(target_os = "linux")]
        {
            let (usual, most) = rlimit::Resource::FSIZE.get()?;
            let limits = (if is_full { 0 } else { usual }, most);
            rlimit::prlimit(
                self.id.try_into()?,
                rlimit::Resource::FSIZE,
                Some(limits),
                None,
            )?;
        }
        Ok(())
    }

    /// Waits for it to end.
    pub async fn exit_status(&self) -> Result<ExitStatus> {
        Ok(self.child.lock().await.wait().await?)
    }

    /// The environment as other processes can read it. Linux only, like the figures below.
    pub fn visible_environment(&self) -> Option<String> {
        self.fact("environ")
    }

    /// Its resident memory now, in bytes.
    pub fn memory(&self) -> Option<u64> {
        self.status_bytes("VmRSS:")
    }

    /// Its highest resident memory so far, in bytes.
    pub fn peak_memory(&self) -> Option<u64> {
        self.status_bytes("VmHWM:")
    }

    /// Its resident memory now, without the pages of files, which processes share.
    pub fn private_memory(&self) -> Option<u64> {
        self.status_bytes("RssAnon:")
    }

    /// How many sockets and files it has open.
    pub fn open_descriptors(&self) -> Option<usize> {
        fs::read_dir(format!("/proc/{}/fd", self.id))
            .ok()
            .map(Iterator::count)
    }

    fn status_bytes(&self, field: &str) -> Option<u64> {
        let status = self.fact("status")?;
        let kibibytes: u64 = status
            .split_once(field)?
            .1
            .split_whitespace()
            .next()?
            .parse()
            .ok()?;
        Some(kibibytes << 10)
    }

    fn fact(&self, name: &str) -> Option<String> {
        fs::read(format!("/proc/{}/{name}", self.id))
            .ok()
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }
}

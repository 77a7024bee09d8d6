//! What every kind of package says about a server, and the systems that it is built for.

use std::env::consts;

use anyhow::{Context, Result};

use crate::servers::{LINKWARDEN, RUSTPAD};

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");
pub(super) const LICENSE: &str = env!("CARGO_PKG_LICENSE");

pub(super) struct Product {
    pub(super) program: &'static str,
    pub(super) title: &'static str,
    /// The MCP registry allows 100 characters.
    pub(super) description: &'static str,
    /// Those that an installer asks for.
    pub(super) settings: &'static [Setting],
}

pub(super) struct Setting {
    pub(super) variable: &'static str,
    pub(super) title: &'static str,
    pub(super) description: &'static str,
    pub(super) kind: Kind,
}

/// Text and secrets are required. A switch is off unless it is set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    Secret,
    Switch,
}

pub(super) const PRODUCTS: &[Product] = &[
    Product {
        program: RUSTPAD,
        title: "Rustpad",
        description: "Work beside people in a live Rustpad document",
        settings: &[
            Setting {
                variable: "RUSTPAD_URL",
                title: "Rustpad address",
                description: "Such as https://rustpad.example.net",
                kind: Kind::Text,
            },
            read_only("RUSTPAD_READ_ONLY"),
            extra_tools("RUSTPAD_EXTRA_TOOLS"),
        ],
    },
    Product {
        program: LINKWARDEN,
        title: "Linkwarden",
        description: "Search, read and tidy a Linkwarden library",
        settings: &[
            Setting {
                variable: "LINKWARDEN_URL",
                title: "Linkwarden address",
                description: "Such as https://links.example.net",
                kind: Kind::Text,
            },
            Setting {
                variable: "LINKWARDEN_TOKEN",
                title: "Access token",
                description: "From Settings → Access Tokens in Linkwarden",
                kind: Kind::Secret,
            },
            read_only("LINKWARDEN_READ_ONLY"),
            extra_tools("LINKWARDEN_EXTRA_TOOLS"),
        ],
    },
];

const fn read_only(variable: &'static str) -> Setting {
    Setting {
        variable,
        title: "Read only",
        description: "Leave out every tool that changes something",
        kind: Kind::Switch,
    }
}

const fn extra_tools(variable: &'static str) -> Setting {
    Setting {
        variable,
        title: "Extra tools",
        description: "Add the extra tools, such as those that undo a change",
        kind: Kind::Switch,
    }
}

impl Product {
    /// The name on npm and PyPI, where the program's own belongs to another project.
    pub(super) fn package_name(&self) -> String {
        format!("{}-rs", self.program)
    }

    pub(super) fn file_name(&self) -> String {
        format!("{}{}", self.program, consts::EXE_SUFFIX)
    }
}

/// A system by Node's names, which npm and bundles both use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Platform {
    pub(super) os: &'static str,
    pub(super) cpu: &'static str,
}

impl Platform {
    /// The release workflow has a runner for each.
    pub(super) const ALL: [Self; 5] = [
        Self::new("linux", "x64"),
        Self::new("linux", "arm64"),
        Self::new("darwin", "x64"),
        Self::new("darwin", "arm64"),
        Self::new("win32", "x64"),
    ];

    const fn new(os: &'static str, cpu: &'static str) -> Self {
        Self { os, cpu }
    }

    pub(super) fn current() -> Result<Self> {
        let os = match consts::OS {
            "macos" => "darwin",
            "windows" => "win32",
            other => other,
        };
        let cpu = match consts::ARCH {
            "x86_64" => "x64",
            "aarch64" => "arm64",
            other => other,
        };
        Some(Self::new(os, cpu))
            .filter(|platform| Self::ALL.contains(platform))
            .with_context(|| format!("There are no packages for {os} on {cpu}."))
    }

    pub(super) fn name(self) -> String {
        format!("{}-{}", self.os, self.cpu)
    }
}

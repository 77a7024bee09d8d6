//! How a stand-in is set up.

/// A Linkwarden release: major, minor and patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32, pub u32);

impl Version {
    /// The oldest release that the stand-in can be.
    pub const OLDEST: Self = Self(2, 11, 6);
    /// The release that the recordings were made with.
    pub const LATEST: Self = Self(2, 16, 1);
}

/// How a stand-in is set up.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Rows in a page of links or tags.
    pub page_size: usize,
    /// Whether the deprecated `GET /links` is on.
    pub list_route: bool,
    /// Whether text searches go through Meilisearch, which knows a link only after [`StandIn::index`].
    pub meilisearch: bool,
    /// Decides which routes and fields there are.
    pub version: Version,
    /// How many links one user may create.
    pub max_links: usize,
    /// Whether loopback pages may be fetched. On a default real server they may not.
    pub private_network: bool,
    /// Whether archives are on S3, where a missing file is 400 and folders are deleted by prefix.
    pub s3: bool,
    /// Empty, or the path that a proxy serves it under.
    pub sub_path: &'static str,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            page_size: 50,
            list_route: true,
            meilisearch: false,
            version: Version::LATEST,
            max_links: 30_000,
            private_network: true,
            s3: false,
            sub_path: "",
        }
    }
}

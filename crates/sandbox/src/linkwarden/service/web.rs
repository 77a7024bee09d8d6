//! The web as the stand-in sees it. It opens no socket: it knows the page server's pages, and all else is down.

use crate::linkwarden::pages::{Page, Site};
use crate::linkwarden::{Options, Version};

pub(super) struct Web {
    site: Site,
    blocks_loopback: bool,
}

impl Web {
    pub(super) fn new(site: Site, options: Options) -> Self {
        Self {
            site,
            blocks_loopback: !options.private_network && options.version >= Version(2, 14, 0),
        }
    }

    pub(super) fn may_fetch(&self, url: &str) -> bool {
        url.starts_with("http") && !(self.blocks_loopback && self.site.serves(url))
    }

    pub(super) fn fetch(&self, url: &str) -> Option<Page> {
        self.site.at_url(url).filter(|_| self.may_fetch(url))
    }
}

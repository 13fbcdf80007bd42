//! URIs to paths and back.

use std::path::{Path, PathBuf};

use cllint_base::paths::{cased_as_on_disk, folded};
use percent_encoding::{
    AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode,
};
use tower_lsp_server::ls_types::Uri;

const FORBIDDEN: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b']')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// A valid spelling of a URI in which the client left characters raw. `None` if it is valid already.
pub(crate) fn escape(raw: &str) -> Option<String> {
    if raw.parse::<Uri>().is_ok() {
        return None;
    }
    let spellings = [FORBIDDEN, const { &FORBIDDEN.add(b'%').add(b'#') }];
    let mut spellings = spellings.into_iter().map(|set| utf8_percent_encode(raw, set).to_string());
    spellings.find(|spelling| spelling.parse::<Uri>().is_ok())
}

/// The file that a `file:` URI names.
pub(crate) fn file_path(uri: &Uri) -> Option<PathBuf> {
    if !uri.scheme().as_str().eq_ignore_ascii_case("file") {
        return None;
    }
    let host = uri.authority().map_or("", |authority| authority.host());
    let path = uri.path().decode().to_string_lossy();
    Some(if cfg!(windows) { windows_path(host, &path) } else { path.into_owned() }.into())
}

fn windows_path(host: &str, path: &str) -> String {
    let path = path.replace('/', "\\");
    match path.as_bytes() {
        [b'\\', drive, b':', ..] => format!("{}{}", drive.to_ascii_uppercase() as char, &path[2..]),
        // VS Code spells the server `wsl$` as `wsl%24`.
        _ => format!("\\\\{}{path}", percent_decode_str(host).decode_utf8_lossy()),
    }
}

/// The `file:` URI of an absolute path.
pub(crate) fn of_path(path: &Path) -> Option<Uri> {
    match path.to_str().and_then(share_uri) {
        Some(uri) if cfg!(windows) => Some(uri),
        _ => Uri::from_file_path(path),
    }
}

/// Like [`of_path`], but the folders that `path` shares with a `known` URI are spelled as there.
/// So a drive is `C:` or `c%3A`, as the client has it.
pub(crate) fn of_path_like<'a>(path: &Path, known: impl Iterator<Item = &'a Uri>) -> Option<Uri> {
    let own = of_path(&cased_as_on_disk(path.to_owned()))?;
    let respelled =
        known.map(|known| respelled(own.as_str(), known.as_str())).max_by_key(|it| it.0);
    respelled.and_then(|(_, text)| text.parse().ok()).or(Some(own))
}

/// With the number of segments that both have.
fn respelled(own: &str, known: &str) -> (usize, String) {
    let meaning = |segment: &str| {
        let text = percent_decode_str(segment).decode_utf8_lossy();
        let is_drive = text.len() == 2 && text.ends_with(':');
        if is_drive { text.to_lowercase().into() } else { folded(Path::new(&*text)).into_owned() }
    };
    let pairs = known.split('/').zip(own.split('/'));
    let shared = Vec::from_iter(pairs.take_while(|(a, b)| meaning(a) == meaning(b)).map(|it| it.0));
    let all = shared.iter().copied().chain(own.split('/').skip(shared.len()));
    (shared.len(), Vec::from_iter(all).join("/"))
}

/// The server of `\\server\share\a.h` is the URI's host. The library would make it part of the
/// path, in a form that VS Code cannot parse.
fn share_uri(path: &str) -> Option<Uri> {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');
    let share = path.strip_prefix(r"\\?\UNC\").or_else(|| path.strip_prefix(r"\\"))?;
    if share.starts_with(['?', '.']) {
        return None;
    }
    format!("file://{}", utf8_percent_encode(&share.replace('\\', "/"), RESERVED)).parse().ok()
}

/// The path under which a document is known. One that is no file, such as an untitled buffer or an
/// old revision, gets a name in `folder` that hides no real file.
pub(crate) fn document_path(uri: &Uri, folder: &Path) -> PathBuf {
    let escaped = || utf8_percent_encode(uri.as_str(), NON_ALPHANUMERIC).to_string();
    file_path(uri).unwrap_or_else(|| folder.join(escaped()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_drives_have_one_spelling_and_shares_keep_their_server() {
        assert_eq!(windows_path("", "/c:/a b/k.cl"), r"C:\a b\k.cl");
        assert_eq!(windows_path("server", "/x/k.cl"), r"\\server\x\k.cl");
    }

    #[test]
    fn a_shares_server_is_the_host_of_its_uri() {
        for (path, spelling) in [
            (r"\\server\share\a b.h", "file://server/share/a%20b.h"),
            (r"\\wsl$\Ubuntu\a.h", "file://wsl%24/Ubuntu/a.h"),
            (r"\\wsl.localhost\Ubuntu\a.h", "file://wsl.localhost/Ubuntu/a.h"),
        ] {
            let uri = share_uri(path).unwrap();
            assert_eq!(uri.as_str(), spelling);
            let host = uri.authority().unwrap().host();
            assert_eq!(windows_path(host, &uri.path().decode().to_string_lossy()), path);
        }
        assert_eq!(share_uri(r"\\?\UNC\server\s\a.h").unwrap().as_str(), "file://server/s/a.h");
        assert_eq!([r"C:\a.h", r"\\?\C:\a.h"].map(share_uri), [None, None]);
    }

    #[test]
    fn shared_folders_are_spelled_as_the_client_does() {
        for (known, spelled) in [
            ("file:///C:/a+b/", "file:///C:/a+b/x/k.cl"),
            ("file:///c%3a/other/m.cl", "file:///c%3a/a%2Bb/x/k.cl"),
            ("file:///D:/a+b", "file:///C%3A/a%2Bb/x/k.cl"),
            ("untitled:Untitled-1", "file:///C%3A/a%2Bb/x/k.cl"),
        ] {
            assert_eq!(respelled("file:///C%3A/a%2Bb/x/k.cl", known).1, spelled);
        }
    }

    #[test]
    fn other_schemes_name_no_file() {
        for uri in ["untitled:Untitled-1", "git:/a/k.cl"] {
            let path = document_path(&uri.parse().unwrap(), Path::new("/project"));
            assert_eq!(path.parent(), Some(Path::new("/project")));
        }
    }

    #[test]
    fn raw_characters_are_escaped_and_escapes_are_kept() {
        assert_eq!(escape("file:///a%20b/[é] k.cl").unwrap(), "file:///a%20b/%5B%C3%A9%5D%20k.cl");
        assert_eq!(escape("file:///100%.cl").unwrap(), "file:///100%25.cl");
        assert_eq!(escape("file:///k.cl"), None);
    }
}

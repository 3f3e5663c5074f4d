//! Pictures and files for the agent: pasted, dropped or chosen.

use goalpost_model::{
    copy::short_size,
    limits::ATTACHMENT_BYTES,
    message::{Attachment, too_large_to_attach},
    share::segment,
};
use icondata_lu as lu;
use leptos::{
    ev::{ClipboardEvent, DragEvent, Event},
    prelude::*,
};
use web_sys::{DataTransfer, File, FileList, HtmlInputElement};

use super::{Badge, Binding, Button, ButtonStyle, FieldError, Icon};
use crate::{api, language::translate};

/// The files of a message that is being written.
#[derive(Clone, Copy)]
pub struct Uploads {
    files: Binding<Vec<Attachment>>,
    under_way: RwSignal<usize>,
    error: RwSignal<String>,
    /// The user has asked to send the message. A failed upload calls that off.
    pub is_awaited: RwSignal<bool>,
}

impl Uploads {
    pub fn new(files: Binding<Vec<Attachment>>) -> Self {
        Self {
            files,
            under_way: RwSignal::new(0),
            error: RwSignal::new(String::new()),
            is_awaited: RwSignal::new(false),
        }
    }

    /// A message that is sent now would lack a file.
    pub fn is_busy(self) -> bool {
        self.under_way.get() > 0
    }

    pub fn has_pictures(self) -> bool {
        self.files
            .get()
            .iter()
            .any(|file| file.picture_type.is_some())
    }

    /// Whether there were any.
    fn add_all(self, files: Option<FileList>) -> bool {
        let Some(files) = files.filter(|files| files.length() > 0) else {
            return false;
        };
        self.error.set(String::new());
        (0..files.length())
            .filter_map(|place| files.get(place))
            .for_each(|file| self.add(file));
        true
    }

    #[expect(clippy::cast_precision_loss, reason = "the limit is small")]
    fn add(self, file: File) {
        let name = file.name();
        if file.size() > ATTACHMENT_BYTES as f64 {
            return self.error.set(translate(&too_large_to_attach(&name)));
        }
        self.under_way.update(|count| *count += 1);
        api::upload_attachment(file).then(move |result| {
            match result {
                Ok(attachment) => self.files.update(|files| files.push(attachment)),
                Err(error) => {
                    self.error.try_set(format!("{name}: {}", error.message));
                    self.is_awaited.try_set(false);
                }
            }
            self.under_way.try_update(|count| *count -= 1);
        });
    }
}

/// Takes the files that are pasted into its children or dropped on them.
#[component]
pub fn DropZone(uploads: Uploads, class: &'static str, children: Children) -> impl IntoView {
    let is_hovered = RwSignal::new(false);
    let paste = move |event: ClipboardEvent| {
        // Office programs put a picture of the copied text beside that text.
        let data = event
            .clipboard_data()
            .filter(|data| !holds(data, "text/html") || !holds(data, "text/plain"));
        if uploads.add_all(data.and_then(|data| data.files())) {
            event.prevent_default();
        }
    };
    let hover = move |event: DragEvent| {
        if event
            .data_transfer()
            .is_some_and(|data| holds(&data, "Files"))
        {
            event.prevent_default();
            is_hovered.set(true);
        }
    };
    let take = move |event: DragEvent| {
        is_hovered.set(false);
        if uploads.add_all(event.data_transfer().and_then(|data| data.files())) {
            event.prevent_default();
        }
    };
    view! {
        <div
            class=class
            data-dropping=Memo::new(move |_| is_hovered.get().then_some("true"))
            on:paste=paste
            on:dragover=hover
            on:dragleave=move |_| is_hovered.set(false)
            on:drop=take
        >
            {children()}
        </div>
    }
}

fn holds(data: &DataTransfer, kind: &str) -> bool {
    data.types().includes(&kind.into(), 0)
}

#[component]
pub fn AttachButton(uploads: Uploads) -> impl IntoView {
    let choose = move |event: Event| {
        let input = event_target::<HtmlInputElement>(&event);
        uploads.add_all(input.files());
        input.set_value("");
    };
    view! {
        <label
            class="button quiet upload"
            title=t!("Paste, drop or choose files of up to 4 MiB each")
        >
            <Icon symbol=lu::LuPaperclip />
            {t!("Attach")}
            <input type="file" multiple class="visually-hidden" on:change=choose />
        </label>
    }
}

/// The files that will go with the message.
#[component]
pub fn PendingFiles(uploads: Uploads) -> impl IntoView {
    let files = Memo::new(move |_| uploads.files.get());
    let draw = move |file: Attachment| {
        let remove = move || {
            uploads
                .files
                .update(|files| files.retain(|other| other.id != file.id));
        };
        let symbol = if file.picture_type.is_some() {
            lu::LuImage
        } else {
            lu::LuFileText
        };
        let label = t!("Remove %{name}", name = file.name);
        view! {
            <span class="attachment">
                <Icon symbol />
                <span>{file.name}</span>
                <span class="note">{short_size(file.bytes)}</span>
                <Button
                    icon=lu::LuX
                    label
                    is_icon_only=true
                    kind=ButtonStyle::Quiet
                    on_click=remove
                />
            </span>
        }
    };
    view! {
        <div class="chips">
            {move || files.get().into_iter().map(draw).collect_view()}
            <Show when=move || uploads.is_busy()>
                <Badge icon=lu::LuLoaderCircle text=t!("Attaching…") />
            </Show>
        </div>
        <FieldError error=uploads.error />
    }
}

/// The files that went with a run's goal or message.
#[component]
pub fn AttachedFiles(run: String, files: Vec<Attachment>) -> impl IntoView {
    let draw = |file: Attachment| {
        let address = api::run_path(&run, &format!("/attachments/{}", segment(&file.id)));
        if file.picture_type.is_some() {
            let picture = view! { <img src=address.clone() alt=file.name loading="lazy" /> };
            return view! {
                <a class="thumbnail" href=address target="_blank">
                    {picture}
                </a>
            }
            .into_any();
        }
        view! {
            <a class="chip" href=address download="">
                <Icon symbol=lu::LuFileText />
                {file.name}
            </a>
        }
        .into_any()
    };
    view! { <div class="chips">{files.into_iter().map(draw).collect_view()}</div> }
}

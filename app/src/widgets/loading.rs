//! Waits for data, and shows it or why it is not there.

use goalpost_model::ApiError;
use icondata_lu as lu;
use leptos::{prelude::*, tachys::reactive_graph::OwnedView};

use super::{
    LinkButton, PageHeader,
    messages::{Loading, Refusal},
};
use crate::api::{Common, Data, Loaded, Pending};

/// Builds its children once, when the common data and the resources in `until` have loaded.
///
/// Hydration finds a resource's data by the order in which resources are made, and the server builds
/// the children later than what follows them. So children may call `api::load`, or hold another
/// `AfterLoading`, only if nothing further down the page does.
#[component]
pub fn AfterLoading(#[prop(optional)] until: Vec<Pending>, children: Children) -> impl IntoView {
    let common = Common::get().pending();
    // Beside the boundary and not under it, so that what the children load later holds nothing up.
    let owner = removable_owner();
    let content = async move {
        for resource in until.into_iter().chain(common) {
            resource.await;
        }
        // Without it, the server would run each closure among the children several times.
        Unsuspend::new(move || draw_under(owner, children))
    };
    view! { <Suspense fallback=|| view! { <Loading /> }>{Suspend::new(content)}</Suspense> }
}

/// Draws the data whenever it differs, with a placeholder before it and an error in its place.
pub fn show_loaded<T: Data, V: IntoAny>(
    data: Loaded<T>,
    draw: impl Fn(T) -> V + Send + Sync + 'static,
) -> AnyView {
    let content = move || match data.result() {
        None => view! { <Loading /> }.into_any(),
        Some(Ok(value)) => removable(Box::new(|| draw(value).into_any())),
        Some(Err(error)) => failure(error, data.is_subject_of_page()),
    };
    content.into_any()
}

fn failure(error: ApiError, is_subject_of_page: bool) -> AnyView {
    let header = (is_subject_of_page && error.code.ends_with("-unknown")).then(missing_page_header);
    view! {
        {header}
        <Refusal error />
    }
    .into_any()
}

/// For an unknown address, run or preset.
pub fn missing_page_header() -> AnyView {
    view! {
        <PageHeader
            title=t!("No such page")
            lead=t!("Check the address, or start again from the home page.")
        >
            <LinkButton icon=lu::LuHouse label=t!("Home") address="/" />
        </PageHeader>
    }
    .into_any()
}

/// For a part of a page that is replaced as a whole.
pub fn removable(draw: Box<dyn FnOnce() -> AnyView + '_>) -> AnyView {
    draw_under(removable_owner(), draw)
}

fn draw_under(owner: Owner, draw: Box<dyn FnOnce() -> AnyView + '_>) -> AnyView {
    let view = owner.with(|| untrack(draw));
    OwnedView::new_with_owner(view, owner).into_any()
}

/// Leptos ends the nested effects of a removed view a little after it has disposed of their signals.
/// One that is due in between would panic, so this owner pauses them first.
fn removable_owner() -> Owner {
    // Owners are cleaned up in the order in which they were made.
    let (first, owner) = (Owner::new(), Owner::new());
    let paused = owner.clone();
    first.with(|| on_cleanup(move || paused.pause()));
    // Its parent alone would not keep it alive.
    StoredValue::new(first);
    owner
}

// Keeps the thread in the address, so that a reload or a bookmark comes back to the conversation.
(thread) => {
  const address = new URL(location);
  thread ? address.searchParams.set("thread", thread) : address.searchParams.delete("thread");
  history.replaceState(null, "", address);
}

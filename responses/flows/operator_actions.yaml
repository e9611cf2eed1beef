# The operator's own actions.
action_failed: Це зараз не працює. Спробуйте трохи згодом.

package saga

// Watch is told of each attempt of a saga at a commit.
type Watch interface{}

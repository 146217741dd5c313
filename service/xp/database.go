package xp

// Domain is the name by which a store's driver says that it holds this domain.
const Domain = "xp"

package troupe

// AnyNode is a [*Node], or a type that embeds one, such as the node that package config starts.
type AnyNode interface{ node() *Node }

func (n *Node) node() *Node { return n }

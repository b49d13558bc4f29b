package tape

import "strings"

// Search implements [Store].
func (f *File) Search(words string, limit int) (found []Entry, _ error) {
	for e, err := range All(f, "") {
		if err != nil {
			return nil, err
		}
		for word := range strings.FieldsSeq(strings.ToLower(words)) {
			if len(found) < limit && len(word) > 3 && !e.Aside && e.Level != "guest" && e.Kind == Message && strings.Contains(strings.ToLower(e.Text), word) {
				found = append(found, e)
				break
			}
		}
	}
	return found, nil
}

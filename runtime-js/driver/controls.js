// Lists what a person could do on the page.

;;; sandline.el --- Use sandline's language server with Eglot  -*- lexical-binding: t -*-

;; Load this from your init file, then run M-x eglot in a settings file.

(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs '((js-json-mode json-ts-mode json-mode) "sandline" "serve")))
